"""Accepts jobs, computes the skeleton, hands out blocks, assembles, expires, finds stuck work."""
