"""From tag scores to entities: Viterbi, forward-backward, legal transitions and calibration."""
