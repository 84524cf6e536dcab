"""An embedder for any endpoint that speaks the OpenAI embeddings API."""
