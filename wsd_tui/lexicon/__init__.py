"""Sense inventories and relations."""
