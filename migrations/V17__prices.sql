-- The import report serves every domain.
alter type stock.remark set schema core;
