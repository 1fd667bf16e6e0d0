"""Ready checks for an assignment's tests. Each compares a student's answers with exact ones.

A check tries small inputs first, so its `AssertionError` shows one that can be worked by hand. The
generated inputs are fixed by `seed`, which a hidden test can change.
"""
