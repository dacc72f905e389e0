"""How often search finds what was meant, beside plain baselines."""
