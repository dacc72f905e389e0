"""Files of arrays: how they are laid out, mapped, and made again from their originals in SQL."""
