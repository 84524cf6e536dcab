from heedful_contrib.cli import main

raise SystemExit(main())
