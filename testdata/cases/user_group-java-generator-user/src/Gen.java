public class Gen {
    public static void main(String[] args) {
        String vendor = "Crank Works";
        String author = System.getProperty("user.name");

        System.out.println("vendor=" + vendor);
        System.out.println("built.by=" + author);
    }
}
