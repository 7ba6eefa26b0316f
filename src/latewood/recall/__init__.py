"""The read path: plan, rank, gate and pack."""
