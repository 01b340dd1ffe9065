"""The sets that are more than copies of their sources' files.

Each function gets a set's entry in projects/data/sources, the host of its repositories, and the
folder with the sets that came before it. It returns the content of each of the set's files.
"""
