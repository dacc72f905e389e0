"""How similar texts are in meaning, by a sentence model in the background process."""
