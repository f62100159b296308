"""Simulated bodies, rooms and sensors: the demo home, and the training of the shipped models."""
