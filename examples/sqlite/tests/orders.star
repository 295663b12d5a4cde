ORDERS = 200000

def seeded(rows):
    require("sqlite3")
    run("sqlite3 shop.db", stdin = """
        create table orders(id integer primary key, customer integer, cents integer check (cents > 0));
        insert into orders select value, value %% 100, 250 from generate_series(1, %d);
    """ % rows)

def sql(statement, *flags, **options):
    fixture(seeded, ORDERS)
    return run(["sqlite3"] + list(flags) + ["shop.db", statement], **options)

def test_deletes_one_customers_orders():
    sql("delete from orders where customer = 7; select changes()", stdout = "2000")

def test_sees_nothing_of_another_cases_delete():
    sql("select count(*) from orders", stdout = str(ORDERS))

def test_refuses_an_order_for_nothing():
    sql("insert into orders values (null, 1, 0)", status = "nonzero", stderr = "{{any}}CHECK constraint failed{{.*}}")

def prints(flag, want):
    sql("select id, cents from orders limit 1", flag, stdout = want)

test_output_modes = each({
    "csv": ("-csv", "1,250"),
    "json": ("-json", '[{"id":1,"cents":250}]'),
}, prints)

def test_an_index_survives_a_vacuum():
    tags("slow")
    sql("create index by_customer on orders(customer); vacuum")
    check_lines(sql("explain query plan select * from orders where customer = 7"), "by_customer", mode = "contains")
    sql("pragma integrity_check", stdout = "ok")
