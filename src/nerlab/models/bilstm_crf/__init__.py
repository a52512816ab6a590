"""The BiLSTM-CNN-CRF of Ma and Hovy (2016), in Keras."""
