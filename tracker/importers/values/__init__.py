"""Reads the values that every tracker has, however they are spelt."""
