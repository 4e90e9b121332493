"""What any learner leaves behind: the Run, its record, and the tables made from it. It knows no method."""
