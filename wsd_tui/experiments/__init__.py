"""Simulation, cross-validation and tuning."""
