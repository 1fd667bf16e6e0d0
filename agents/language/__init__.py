"""A language model as an agent: prompts out, replies in."""
