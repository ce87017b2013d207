"""A study's sessions in the Brain Imaging Data Structure."""
