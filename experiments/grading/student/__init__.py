"""What runs in a submission's process, beside the student's code. `child.py` is its program."""
