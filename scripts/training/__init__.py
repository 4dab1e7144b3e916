"""The parts of scripts/train_descriptor.py and scripts/convert_yunet.py."""
