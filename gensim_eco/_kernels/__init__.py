"""Cython loops over arrays. They import nothing of ours, so their stubs say `object` for it."""
