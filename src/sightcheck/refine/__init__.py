"""M1-TTS: find what is wrong in a picture, and repair only that."""
