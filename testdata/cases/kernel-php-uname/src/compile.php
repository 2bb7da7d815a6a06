<?php
$cache = ['routes' => ['/', '/about']];

$system = php_uname('r');

$cache['system'] = $system;

file_put_contents('out/cache.ser', serialize($cache));
