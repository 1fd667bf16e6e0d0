"""Knowledge bases: how their rules are answered, and how the answers are explained."""
