"""The UBM, the i-vector extractor and PLDA: each a model, its statistics and its update."""
