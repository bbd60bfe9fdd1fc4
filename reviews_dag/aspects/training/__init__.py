"""Labelled text, and the training, distilling and scoring of aspect taggers."""
