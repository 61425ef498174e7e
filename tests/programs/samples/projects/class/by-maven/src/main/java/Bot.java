public class Bot {
  public static void main(String[] a) throws Exception {
    new ProcessBuilder("sh", "play.txt").inheritIO().start().waitFor();
  }
}
