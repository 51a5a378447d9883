"""Other people's models, which score speech. They come with the `evaluate` extra.

Each is a `Pretrained`: it says what it is without loading, and loads as a function of up to 30 s of
audio at 16 kHz.
"""
