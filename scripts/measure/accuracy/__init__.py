"""Accuracy on labelled sets, and the calibration that is fitted on them."""
