"""A simulated fleet, audited by the same code as a real one."""
