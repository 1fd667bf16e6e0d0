"""Knowledge bases: rules as text, how they are answered, and how answers are explained."""
