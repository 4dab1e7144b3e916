"""One picture: detection, landmarks, alignment, the descriptor network and quality."""
