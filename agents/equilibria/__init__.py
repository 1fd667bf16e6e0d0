"""Nash equilibria of two-player games. Read `textbook.py` for trees and `matrices.py` for tables.

A *strategy* gives the probability of each action at each information set. It is a *best response*
if no other scores more against the other player's. In an *equilibrium*, both are best responses.
"""
