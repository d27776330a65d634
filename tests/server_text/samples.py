"""Traces in the shapes that each language prints, with the exception's line and the innermost frame of the app's."""

TRACES = {
    "python": (
        """Traceback (most recent call last):
  File "/app/views.py", line 7, in save
    total(order)
  File "/app/shop.py", line 9, in total
    return decode(order)
           ^^^^^^^^^^^^^
  File "/app/.venv/lib/python3.12/site-packages/codec.py", line 3, in decode
    return order["price"]
KeyError: 'price'""",
        "KeyError: 'price'",
        ("/app/shop.py", 9),
    ),
    "python, announced and chained": (
        """ERROR:    Exception in ASGI application
Traceback (most recent call last):
  File "/app/db.py", line 2, in query
sqlite3.OperationalError: no such column: price
The above exception was the direct cause of the following exception:
Traceback (most recent call last):
  File "/app/shop.py", line 12, in total
    raise NoTotal from error
shop.NoTotal""",
        "shop.NoTotal",
        ("/app/shop.py", 12),
    ),
    "python group": (
        """  + Exception Group Traceback (most recent call last):
  |   File "/app/main.py", line 4, in run
  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "/app/shop.py", line 9, in total
    |     return order["price"]
    | KeyError: 'price'
    +------------------------------------""",
        "KeyError: 'price'",
        ("/app/shop.py", 9),
    ),
    "python on windows": (
        'Traceback (most recent call last):\n  File "C:\\app\\shop.py", line 9, in total\nValueError: no',
        "ValueError: no",
        ("C:\\app\\shop.py", 9),
    ),
    "node": (
        """TypeError: Cannot read properties of undefined (reading 'price')
    at parse (/app/node_modules/codec/index.js:1:2)
    at Array.map (<anonymous>)
    at async total (file:///app/src/shop.mjs:9:14)
    at process.processTicksAndRejections (node:internal/process/task_queues:105:5) {
  code: 'E_PRICE'
}""",
        "TypeError: Cannot read properties of undefined (reading 'price')",
        ("file:///app/src/shop.mjs", 9),
    ),
    "node, with a long message": (
        """PrismaClientValidationError:
Invalid `prisma.order.create()` invocation:
Argument `price` is missing.
    at /app/src/shop.ts:9:14""",
        "PrismaClientValidationError: Invalid `prisma.order.create()` invocation:",
        ("/app/src/shop.ts", 9),
    ),
    "next": (
        """ ⨯ Error: The disk is full
    at save (app/(shop)/[id]/actions.js:9:32)
   8 |   const title = form.get("title");
>  9 |   throw new Error("The disk is full");
     |         ^
  10 | } {
  digest: '123'
}""",
        "Error: The disk is full",
        ("app/(shop)/[id]/actions.js", 9),
    ),
    "ruby": (
        """/app/shop.rb:9:in 'Object#total': undefined method '[]' for nil (NoMethodError)
\tfrom /app/main.rb:3:in '<main>'""",
        "undefined method '[]' for nil (NoMethodError)",
        ("/app/shop.rb", 9),
    ),
    "rails": (
        """NoMethodError (undefined method `price' for nil):
app/models/order.rb:9:in `total'
app/controllers/orders_controller.rb:4:in `create'
actionpack (7.1.0) lib/action_controller/metal.rb:227:in `dispatch'""",
        "NoMethodError (undefined method `price' for nil):",
        ("app/models/order.rb", 9),
    ),
    "java": (
        """java.lang.IllegalStateException: no price
\tat com.acme.Shop$Cart.lambda$total$0(Shop.java:9) ~[main/:na]
\tat java.base/java.lang.Thread.run(Thread.java:840)
Caused by: java.lang.NullPointerException
\tat java.base/jdk.internal.reflect.NativeMethodAccessorImpl.invoke0(Native Method)
\t... 12 more""",
        "java.lang.IllegalStateException: no price",
        ("com/acme/Shop.java", 9),
    ),
    "go": (
        """panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x47d4c5]
goroutine 1 [running]:
github.com/acme/codec.(*Reader).Read(0x0)
\t/go/pkg/mod/github.com/acme/codec@v1.0.0/read.go:3 +0x5
main.total(...)
\t/app/shop.go:9
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3285 +0x4b4""",
        "panic: runtime error: invalid memory address or nil pointer dereference",
        ("/app/shop.go", 9),
    ),
    "go's web server": (
        """2026/01/02 10:00:00 http: panic serving 127.0.0.1:5000: no price
goroutine 6 [running]:
panic({0x6b2a40?, 0x7a1c10?})
main.total({0x7a4e58, 0xc0000e2000}, 0x0?)
\t/app/shop.go:9 +0x25""",
        "2026/01/02 10:00:00 http: panic serving 127.0.0.1:5000: no price",
        ("/app/shop.go", 9),
    ),
    "php": (
        """PHP Fatal error:  Uncaught TypeError: no price in /app/Shop.php:9
Stack trace:
#0 /app/index.php(3): total()
#1 {main}
  thrown in /app/Shop.php on line 9""",
        "PHP Fatal error:  Uncaught TypeError: no price in /app/Shop.php:9",
        ("/app/Shop.php", 9),
    ),
    "laravel": (
        """[2026-01-02 10:00:00] local.ERROR: no {"exception":"[object] (Exception(code: 0) at /app/vendor/a.php:2)
[stacktrace]
#0 /app/app/Shop.php(9): decode()
#1 {main}
"}""",
        '[2026-01-02 10:00:00] local.ERROR: no {"exception":"[object] (Exception(code: 0) at /app/vendor/a.php:2)',
        ("/app/app/Shop.php", 9),
    ),
}
