"""What MUSE-RNN can say of itself: its sentences, one row from end to end, pictures and forks."""
