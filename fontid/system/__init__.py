"""What the machine gives a program: cores, memory, signals, files and a terminal."""
