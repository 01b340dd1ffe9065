"""One recipe for each file that ships in the package, with that file's name."""
