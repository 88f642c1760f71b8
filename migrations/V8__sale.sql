create schema sale;
