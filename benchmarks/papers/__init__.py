"""The experiments of the OSS paper (Raj et al.) and the KIKO paper (Assaad et al.), run again."""
