"""Writes the SDKs and the manual's page on the interface from the simulation's own tables."""
