"""Words, plots and the page: the only room that knows German and English."""
