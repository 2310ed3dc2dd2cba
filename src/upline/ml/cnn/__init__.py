"""MHD-CNN and TRHD-CNN (Lv et al.), computed once for each account, not once for each matrix."""
