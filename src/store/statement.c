#include "store/database.h"

#include <string.h>

sqlite3_stmt *wm_statement(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    while ((statement = sqlite3_next_stmt(db, statement)))
        if (!sqlite3_stmt_busy(statement) && strcmp(sqlite3_sql(statement), sql) == 0)
            return statement;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    return statement;
}

void wm_database_close(sqlite3 *db)
{
    for (sqlite3_stmt *statement; db && (statement = sqlite3_next_stmt(db, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(db);
}
