"""Mathematics and panels that the explorers build on."""
