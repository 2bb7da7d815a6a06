use Storable qw(nstore);
$Storable::canonical = 1;

my $base = (getpwuid($<))[7];

my %config = (cache => "$base/.cache/mallet", depth => 3);

nstore \%config, "out/config.bin";
