create schema fleet;
