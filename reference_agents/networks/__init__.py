"""Two networks behind one interface: a fused numba MLP, and torch modules."""
