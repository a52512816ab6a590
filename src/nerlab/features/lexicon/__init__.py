"""What word vectors and the Wikipedia pages know about words and names, as small numbers."""
