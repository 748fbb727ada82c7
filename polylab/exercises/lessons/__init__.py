"""One file for each lesson, declaring its EXERCISES and its QUIZ."""
