"""One file for each page. A page is drawn from its address alone, so that every view can be linked to."""
