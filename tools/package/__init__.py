"""Installs and packs weir with the libraries that it needs."""
