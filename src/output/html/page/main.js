startTheme();
startSteps();
startFindings();
startRanks();
startTable();
startFlames();
startRoofline();
startTimelines();
