startTheme();
startFindings();
startRanks();
startTable();
startRoofline();
startTimelines();
