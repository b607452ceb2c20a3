"""The graph methods of Assaad et al., as published: four variants of KIKO, and ANM-pHSIC."""
