my $n = int rand 1e9;
$n = ($n * 31 + ord) % 1e12 for split //, <>;
print "$n\n";
